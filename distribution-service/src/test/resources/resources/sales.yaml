apiVersion: broadsheet.dev/v1alpha1
kind: Publication
metadata:
  name: sales
spec:
  publisher:
    secretName: shop
  articles:
    - schema: public
      name: orders
