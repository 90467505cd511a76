tandem_add_library(WmmaIR USES Memory Target Model)
