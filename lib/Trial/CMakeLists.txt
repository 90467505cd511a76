tandem_add_library(Trial USES Target Analysis)
