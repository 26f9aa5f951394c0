# These run the built program. They link the engine only to read its JSON and its pictures.
rootsweep_add_tests(LINKS rootsweep_report)
add_dependencies(cli_commands_test rootsweep)
add_dependencies(cli_machine_test rootsweep)
