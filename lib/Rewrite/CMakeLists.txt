tandem_add_library(Rewrite USES Target Model Repair Memory)
