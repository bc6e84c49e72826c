configuration.konghq.com/v1 KongPlugin:
  - {want: Current}
