tandem_add_library(Model USES Isa)
