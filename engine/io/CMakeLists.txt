rootsweep_add_layer(USES dynamics LINKS PNG::PNG nlohmann_json::nlohmann_json)
