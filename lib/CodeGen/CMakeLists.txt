tandem_add_library(CodeGen USES Support Schedule Validate)
