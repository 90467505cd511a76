tandem_add_library(Repair USES Target)
