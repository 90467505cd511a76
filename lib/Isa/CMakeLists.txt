tandem_add_library(Isa USES Support)
