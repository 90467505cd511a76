tandem_add_library(Emulator USES Object)
