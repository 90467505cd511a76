tandem_add_library(WaveSize USES Trial)
