# frozen_string_literal: true

# gem: aws-sdk aws-sdk-*
# signs: Aws

request = { io: "http", service: "AWS" }
object = %w[Aws::S3::Object Aws::S3::ObjectSummary Aws::S3::ObjectVersion]

FlowStub.client "Aws::*::Client", methods: %w[config api handlers build_request operation_names stub_* *_plugin],
                                  gives: "Aws.value"
FlowStub.client "Aws::*::Client", methods: %w[scan], **request
FlowStub.client "Aws::*::Client", **request

# A resource is only a name until it is acted on or an attribute of it is read. A URL is signed with no request.
FlowStub.client "Aws::S3::*", methods: %w[presigned_* public_url url key name bucket_name], gives: "Aws.value"
FlowStub.client "Aws::S3::*", methods: %w[client], gives: "Aws::S3::Client"
FlowStub.client "Aws::S3::*", methods: %w[bucket], gives: "Aws::S3::Bucket"
FlowStub.client "Aws::S3::*", methods: %w[object], gives: "Aws::S3::Object"
FlowStub.client "Aws::S3::Resource", methods: %w[buckets create_bucket], gives: "Aws::S3::Bucket", **request
FlowStub.client "Aws::S3::Bucket", methods: %w[put_object], gives: "Aws::S3::Object", **request
# A listing is fetched when it is walked, which is taken to follow.
FlowStub.client "Aws::S3::Bucket", methods: %w[objects object_versions], gives: "Aws::S3::ObjectSummary", **request
FlowStub.client "Aws::S3::ObjectSummary", methods: %w[each first], yields: "Aws::S3::ObjectSummary"
FlowStub.client "Aws::S3::Bucket", methods: %w[create delete delete! delete_objects clear! exists? wait_until*],
                                   **request
FlowStub.client "Aws::S3::Object", methods: %w[load reload], gives: "Aws::S3::Object", **request
FlowStub.client "Aws::S3::Object", methods: %w[content_* etag last_modified metadata size data], **request
FlowStub.client(*object, "Aws::S3::TransferManager", "Aws::S3::MultipartUpload", **request, methods: %w[
                  get put head delete batch_delete! exists? copy_from copy_to move_to upload_* download_* restore_object
                  initiate_multipart_upload complete abort wait_until*
                ])

FlowStub.client "Aws::SNS::Resource", "Aws::SNS::Topic", methods: %w[publish subscribe create_* delete], **request
FlowStub.client "Aws::SQS::Resource", "Aws::SQS::Queue", "Aws::SQS::QueuePoller",
                methods: %w[send_message* receive_messages delete_message* get_queue_by_name create_queue purge poll],
                **request
# The verifier downloads the certificate that signed the message.
FlowStub.client "Aws::SNS::MessageVerifier", methods: %w[authentic? authenticate!], **request
