tandem_add_library(Target USES Support Isa)
