tandem_add_library(CodeGen USES Schedule Validate)
