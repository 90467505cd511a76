tandem_add_library(Annotations USES Target Object)
