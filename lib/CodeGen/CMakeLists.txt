tandem_add_library(CodeGen USES Support Object Opt Validate)
