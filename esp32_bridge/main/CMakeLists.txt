idf_component_register(
  SRC_DIRS . ../core
  PRIV_INCLUDE_DIRS ../core
  REQUIRES bt btstack esp_driver_gpio esp_driver_uart esp_phy)
