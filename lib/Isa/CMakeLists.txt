tandem_add_library(Isa)
