apiVersion: v1
kind: Secret
metadata: {name: shop-db}
stringData: {type: postgresql, host: 127.0.0.1, port: PUBLISHER_PORT, database: postgres, username: postgres, password: "PASSWORD", tls: none}
---
apiVersion: v1
kind: Secret
metadata: {name: reports-db}
stringData: {type: postgresql, host: 127.0.0.1, port: SUBSCRIBER_PORT, database: postgres, username: postgres, password: "PASSWORD", tls: none}
---
apiVersion: broadsheet.dev/v1alpha1
kind: Publication
metadata: {name: shop}
spec:
  publisher: {secretName: shop-db}
  articles:
    - {schema: shop, name: "*"}
---
apiVersion: broadsheet.dev/v1alpha1
kind: Subscription
metadata: {name: reports}
spec:
  publication: shop
  subscriber: {secretName: reports-db}
