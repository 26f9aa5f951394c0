rootsweep_add_layer(USES base
  LINKS ICU::i18n ICU::uc PNG::PNG ZLIB::ZLIB external::zip external::pugixml nlohmann_json::nlohmann_json)
