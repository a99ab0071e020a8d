apiVersion: v1
kind: Service
metadata:
  name: balanced
spec:
  type: LoadBalancer
  selector: {app: guestbook}
  ports:
    - {port: {{ .Values.port }}, targetPort: http}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: balanced
spec:
  # As in many charts, the Secret is left to cert-manager.
  tls:
    - {hosts: [book.example.com], secretName: absent}
  rules:
    - host: book.example.com
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service:
                name: balanced
                port: {number: {{ .Values.port }}}
