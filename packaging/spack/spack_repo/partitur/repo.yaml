repo:
  namespace: partitur
  api: v2.0
