rootsweep_add_layer(USES study LINKS PNG::PNG nlohmann_json::nlohmann_json)
