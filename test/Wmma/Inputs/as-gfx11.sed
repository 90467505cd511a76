# Moves IR that was lowered for gfx1030 to a chip that the emulator runs.
s/"target-cpu"="gfx1030"/"target-cpu"="gfx1100"/
s/"target-features"="[^"]*\+wavefrontsize64[^"]*"/"target-features"="+wavefrontsize64"/
/wavefrontsize64/!s/"target-features"="[^"]*"//
