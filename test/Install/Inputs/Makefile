orbits.o: project/orbits.hip
	clang -nogpuinc -nogpulib -O3 --offload-arch=gfx1100 -include tandem/wmma.h \
	  $(shell "$(TANDEM)" flags --options=pair=safe) -c $< -o $@
