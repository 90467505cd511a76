tandem_add_library(Support)
