rootsweep_add_layer(USES base LINKS PNG::PNG nlohmann_json::nlohmann_json)
