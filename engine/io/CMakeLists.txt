rootsweep_add_layer(USES search LINKS PNG::PNG nlohmann_json::nlohmann_json)
