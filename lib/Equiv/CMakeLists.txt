tandem_add_library(Equiv USES Emulator)
