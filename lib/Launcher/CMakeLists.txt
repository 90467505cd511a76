tandem_add_library(Launcher USES Support Isa Backend)
