tandem_add_library(WmmaIR USES Target Model)
