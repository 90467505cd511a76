tandem_add_unit_test(Opt)
