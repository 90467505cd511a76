tandem_add_library(Object USES Isa)
