# Generated from the service's Quarkus settings. To update it, see docs/internals/testing.md.
apiVersion: apps/v1
kind: Deployment
metadata:
  annotations:
    app.quarkus.io/quarkus-version: 3.33.2
  labels:
    app.kubernetes.io/name: broadsheet-distribution
    app.kubernetes.io/part-of: broadsheet
    app.kubernetes.io/managed-by: quarkus
  name: broadsheet-distribution
spec:
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/part-of: broadsheet
      app.kubernetes.io/name: broadsheet-distribution
  template:
    metadata:
      annotations:
        app.quarkus.io/quarkus-version: 3.33.2
      labels:
        app.kubernetes.io/managed-by: quarkus
        app.kubernetes.io/part-of: broadsheet
        app.kubernetes.io/name: broadsheet-distribution
    spec:
      containers:
        - env:
            - name: KUBERNETES_NAMESPACE
              valueFrom:
                fieldRef:
                  fieldPath: metadata.namespace
          envFrom:
            - configMapRef:
                name: broadsheet-settings
          image: localhost/broadsheet/distribution-service:0.1.0-SNAPSHOT
          imagePullPolicy: IfNotPresent
          livenessProbe:
            failureThreshold: 3
            httpGet:
              path: /q/health/live
              port: 9000
              scheme: HTTP
            initialDelaySeconds: 5
            periodSeconds: 10
            successThreshold: 1
            timeoutSeconds: 10
          name: broadsheet-distribution
          ports:
            - containerPort: 9000
              name: management
              protocol: TCP
            - containerPort: 8080
              name: http
              protocol: TCP
          readinessProbe:
            failureThreshold: 3
            httpGet:
              path: /q/health/ready
              port: 9000
              scheme: HTTP
            initialDelaySeconds: 0
            periodSeconds: 5
            successThreshold: 1
            timeoutSeconds: 10
          resources:
            limits:
              cpu: "2"
              memory: 640Mi
            requests:
              cpu: 100m
              memory: 256Mi
          startupProbe:
            failureThreshold: 90
            httpGet:
              path: /q/health/started
              port: 9000
              scheme: HTTP
            initialDelaySeconds: 0
            periodSeconds: 2
            successThreshold: 1
            timeoutSeconds: 10
      serviceAccountName: broadsheet-distribution
