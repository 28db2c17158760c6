/** A resource that is counted over `var.names`. */
export const COUNTED = `variable "names" {
  type = list(string)
}

resource "terraform_data" "x" {
  count = length(var.names)
  input = var.names[count.index]
}

output "inputs" {
  value = terraform_data.x[*].input
}
`;

export const names = (...items: string[]) => `names = ${JSON.stringify(items)}\n`;

/** State outside the root's folder. */
export const BACKEND = 'terraform {\n  backend "local" {\n    path = "../deployed.tfstate"\n  }\n}\n';

/** A table with an inline route, in a VPC whose range is `var.cidr`. */
export const ROUTED = `provider "aws" {
  region = "us-east-1"
}

variable "cidr" {
  type = string
}

resource "aws_vpc" "main" {
  cidr_block = var.cidr
}

resource "aws_internet_gateway" "main" {
  vpc_id = aws_vpc.main.id
}

resource "aws_route_table" "public" {
  vpc_id = aws_vpc.main.id

  route {
    cidr_block = "0.0.0.0/0"
    gateway_id = aws_internet_gateway.main.id
  }
}
`;
