tandem_add_library(Analysis USES Model Object)
