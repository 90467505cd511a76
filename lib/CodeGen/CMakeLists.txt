tandem_add_library(CodeGen USES Model)
