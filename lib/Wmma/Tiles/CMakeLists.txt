tandem_add_library(WmmaTiles USES IR)
