terraform {
  required_version = ">= 1.7"

  backend "s3" {
    bucket = "example-terraform-state"
    key    = "production/network.tfstate"
    region = "us-east-1"
  }
}

provider "aws" {
  region = "us-east-1"
}

module "network" {
  source = "../../modules/network"

  name       = "production"
  cidr_block = "10.20.0.0/16"
  zones      = ["us-east-1a", "us-east-1b", "us-east-1c"]

  private_cidrs = {
    us-east-1a = "10.20.1.0/24"
    us-east-1b = "10.20.2.0/24"
    us-east-1c = "10.20.3.0/24"
  }
}

output "private_subnet_ids" {
  value = module.network.private_subnet_ids
}
