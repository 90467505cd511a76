tandem_add_library(Search USES Memory Trial)
