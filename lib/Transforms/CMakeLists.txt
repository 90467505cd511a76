tandem_add_library(Transforms USES Support Analysis)
