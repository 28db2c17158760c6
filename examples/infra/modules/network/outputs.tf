output "vpc_id" {
  value = aws_vpc.this.id
}

output "private_subnet_ids" {
  description = "In the order of the zones."
  value       = aws_subnet.private[*].id
}
