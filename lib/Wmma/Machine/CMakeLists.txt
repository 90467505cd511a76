tandem_add_library(WmmaMachine USES Target)
