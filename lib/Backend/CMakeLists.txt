tandem_add_library(Backend USES Support Analysis)
