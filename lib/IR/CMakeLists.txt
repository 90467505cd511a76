tandem_add_library(IR USES Model)
