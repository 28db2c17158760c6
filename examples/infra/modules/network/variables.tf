variable "name" {
  description = "Prefix for the names of everything in this network."
  type        = string
}

variable "cidr_block" {
  description = "The address range of the VPC."
  type        = string
}

variable "zones" {
  description = "The availability zones that get a private subnet."
  type        = list(string)
}

variable "private_cidrs" {
  description = "The address range of each zone's private subnet."
  type        = map(string)
}
