tandem_add_library(Schedule USES Model)
