tandem_add_library(Memory USES Repair Target Model)
