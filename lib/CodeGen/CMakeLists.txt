tandem_add_library(CodeGen USES Target Object Opt Validate)
