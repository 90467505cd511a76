tandem_add_library(Opt USES IR WmmaTiles)
