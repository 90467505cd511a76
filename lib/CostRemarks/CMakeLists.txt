tandem_add_library(CostRemarks USES Trial)
