apiVersion: v1
kind: Secret
metadata:
  name: shop
stringData:
  type: postgresql
  host: 127.0.0.1
  database: shop
  username: broadsheet
