package v1beta1

// BrokerSpec implements [Broker].
func (b *ClusterServiceBroker) BrokerSpec() *CommonServiceBrokerSpec {
	return &b.Spec.CommonServiceBrokerSpec
}

// BrokerStatus implements [Broker].
func (b *ClusterServiceBroker) BrokerStatus() *ServiceBrokerStatus { return &b.Status }

// AuthSecrets implements [Broker].
func (b *ClusterServiceBroker) AuthSecrets() (basic, bearer *ObjectReference) {
	if b.Spec.AuthInfo == nil {
		return nil, nil
	}
	secret := func(config *ClusterAuthConfig) *ObjectReference {
		if config == nil {
			return nil
		}
		return config.SecretRef
	}
	return secret(b.Spec.AuthInfo.Basic), secret(b.Spec.AuthInfo.Bearer)
}

// BrokerSpec implements [Broker].
func (b *ServiceBroker) BrokerSpec() *CommonServiceBrokerSpec { return &b.Spec.CommonServiceBrokerSpec }

// BrokerStatus implements [Broker].
func (b *ServiceBroker) BrokerStatus() *ServiceBrokerStatus { return &b.Status }

// AuthSecrets implements [Broker].
func (b *ServiceBroker) AuthSecrets() (basic, bearer *ObjectReference) {
	if b.Spec.AuthInfo == nil {
		return nil, nil
	}
	secret := func(config *AuthConfig) *ObjectReference {
		if config == nil || config.SecretRef == nil {
			return nil
		}
		return &ObjectReference{Namespace: b.Namespace, Name: config.SecretRef.Name}
	}
	return secret(b.Spec.AuthInfo.Basic), secret(b.Spec.AuthInfo.Bearer)
}

// EntrySpec implements [CatalogEntry].
func (c *ClusterServiceClass) EntrySpec() *CatalogEntrySpec { return &c.Spec.CatalogEntrySpec }

// EntryStatus implements [CatalogEntry].
func (c *ClusterServiceClass) EntryStatus() *CatalogEntryStatus { return &c.Status }

// BrokerName implements [CatalogEntry].
func (c *ClusterServiceClass) BrokerName() string { return c.Spec.ClusterServiceBrokerName }

// SetBrokerName implements [CatalogEntry].
func (c *ClusterServiceClass) SetBrokerName(name string) { c.Spec.ClusterServiceBrokerName = name }

// ClassSpec implements [Class].
func (c *ClusterServiceClass) ClassSpec() *CommonServiceClassSpec {
	return &c.Spec.CommonServiceClassSpec
}

// EntrySpec implements [CatalogEntry].
func (c *ServiceClass) EntrySpec() *CatalogEntrySpec { return &c.Spec.CatalogEntrySpec }

// EntryStatus implements [CatalogEntry].
func (c *ServiceClass) EntryStatus() *CatalogEntryStatus { return &c.Status }

// BrokerName implements [CatalogEntry].
func (c *ServiceClass) BrokerName() string { return c.Spec.ServiceBrokerName }

// SetBrokerName implements [CatalogEntry].
func (c *ServiceClass) SetBrokerName(name string) { c.Spec.ServiceBrokerName = name }

// ClassSpec implements [Class].
func (c *ServiceClass) ClassSpec() *CommonServiceClassSpec { return &c.Spec.CommonServiceClassSpec }

// EntrySpec implements [CatalogEntry].
func (p *ClusterServicePlan) EntrySpec() *CatalogEntrySpec { return &p.Spec.CatalogEntrySpec }

// EntryStatus implements [CatalogEntry].
func (p *ClusterServicePlan) EntryStatus() *CatalogEntryStatus { return &p.Status }

// BrokerName implements [CatalogEntry].
func (p *ClusterServicePlan) BrokerName() string { return p.Spec.ClusterServiceBrokerName }

// SetBrokerName implements [CatalogEntry].
func (p *ClusterServicePlan) SetBrokerName(name string) { p.Spec.ClusterServiceBrokerName = name }

// PlanSpec implements [Plan].
func (p *ClusterServicePlan) PlanSpec() *CommonServicePlanSpec { return &p.Spec.CommonServicePlanSpec }

// ClassName implements [Plan].
func (p *ClusterServicePlan) ClassName() string { return p.Spec.ClusterServiceClassRef.Name }

// SetClassName implements [Plan].
func (p *ClusterServicePlan) SetClassName(name string) { p.Spec.ClusterServiceClassRef.Name = name }

// EntrySpec implements [CatalogEntry].
func (p *ServicePlan) EntrySpec() *CatalogEntrySpec { return &p.Spec.CatalogEntrySpec }

// EntryStatus implements [CatalogEntry].
func (p *ServicePlan) EntryStatus() *CatalogEntryStatus { return &p.Status }

// BrokerName implements [CatalogEntry].
func (p *ServicePlan) BrokerName() string { return p.Spec.ServiceBrokerName }

// SetBrokerName implements [CatalogEntry].
func (p *ServicePlan) SetBrokerName(name string) { p.Spec.ServiceBrokerName = name }

// PlanSpec implements [Plan].
func (p *ServicePlan) PlanSpec() *CommonServicePlanSpec { return &p.Spec.CommonServicePlanSpec }

// ClassName implements [Plan].
func (p *ServicePlan) ClassName() string { return p.Spec.ServiceClassRef.Name }

// SetClassName implements [Plan].
func (p *ServicePlan) SetClassName(name string) { p.Spec.ServiceClassRef.Name = name }
