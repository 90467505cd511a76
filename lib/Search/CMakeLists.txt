tandem_add_library(Search USES Trial)
