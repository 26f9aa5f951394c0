rootsweep_add_layer(USES base LINKS ICU::i18n ICU::uc PNG::PNG nlohmann_json::nlohmann_json)
