terraform {
  required_version = ">= 1.7"

  backend "s3" {
    bucket = "example-terraform-state"
    key    = "staging/network.tfstate"
    region = "us-east-1"
  }
}

provider "aws" {
  region = "us-east-1"
}

module "network" {
  source = "../../modules/network"

  name       = "staging"
  cidr_block = "10.10.0.0/16"
  zones      = ["us-east-1a", "us-east-1b"]

  private_cidrs = {
    us-east-1a = "10.10.1.0/24"
    us-east-1b = "10.10.2.0/24"
  }
}

output "private_subnet_ids" {
  value = module.network.private_subnet_ids
}
